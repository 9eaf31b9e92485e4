"""Decides by experiments whether a patch is proven. It needs no model."""
