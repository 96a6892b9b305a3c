"""The course: each lesson's text, its experiment, and the claims that its runs must bear out."""
