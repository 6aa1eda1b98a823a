"""Alpha-beta kernels, and the clock that stops them."""
