"""Links: what happens to a measurement between the matrix and the decoder."""
