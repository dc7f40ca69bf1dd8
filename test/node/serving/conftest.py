from support.serving import serving

__all__ = ["serving"]
