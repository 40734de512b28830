"""The separating-hypersurface classifier of Doroshenko and Dovgal."""
