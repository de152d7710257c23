"""Write groups.csv for the data sets of the vision fixtures."""


def write_group_table(root, group_size):
    """Group the PNG images below `root` by their number, divided by `group_size`."""
    lines = ["file,group\n"]
    for path in root.rglob("*.png"):
        lines.append(f"{path.relative_to(root)},{int(path.stem) // group_size}\n")
    (root / "groups.csv").write_text("".join(lines))
