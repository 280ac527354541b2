"""Models and spaces in the formats of other tools."""
