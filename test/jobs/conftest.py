from support.served_floor import serve

__all__ = ["serve"]
