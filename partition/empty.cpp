// Keeps the library linkable until it has sources; delete with the first of them.
