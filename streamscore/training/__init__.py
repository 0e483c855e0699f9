"""Sample each key, fit, calibrate, and make a bundle."""
