"""A name that one process on this machine holds until it ends, however it ends."""

import socket
from hashlib import sha256


class LocalClaim:
    """An abstract socket's address, which carries no data. Only Linux has those."""

    def __init__(self, name: str) -> None:
        self._address = f"\0bt_mission-{sha256(name.encode()).hexdigest()}"
        self._socket: socket.socket | None = None

    def take(self) -> None:
        """Hold it, unless another does."""
        if self._socket is None:
            candidate = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
            try:
                candidate.bind(self._address)
                self._socket = candidate
            except OSError:
                candidate.close()

    def held_by_another(self) -> bool:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
            return self._socket is None and probe.connect_ex(self._address) == 0

    def release(self) -> None:
        if self._socket is not None:
            self._socket.close()
            self._socket = None
