"""The steps that several commands share: reading their input, making their cells and writing their files."""
