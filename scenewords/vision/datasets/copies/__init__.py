"""Find resized, recompressed and augmented copies, which must stay on one side of a split."""
