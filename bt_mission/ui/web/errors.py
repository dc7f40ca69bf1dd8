"""How the API says no."""


class Refusal(Exception):  # It becomes a response with `{"error": message}`.
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status
