"""What the stages work with: kernels over arrays, vectors within kernels, and the way from arrays to objects."""
