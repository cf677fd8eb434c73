"""Compiled kernels and fast matrix products that the layers share."""
