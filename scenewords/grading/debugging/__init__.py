"""A failing case as a student examines it: as data, as a figure, and in the debugger."""
