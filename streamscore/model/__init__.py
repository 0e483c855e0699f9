"""Numbers only: feature views, the network, its optimisers, calibration and the kernel."""
