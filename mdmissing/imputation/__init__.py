"""The imputers of Ryazanov's thesis, chapter 1, and our mixture and automatic imputers."""
