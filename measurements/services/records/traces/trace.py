from abc import ABC, abstractmethod
from uuid import UUID


class Trace(ABC):
    """Something outside her record that may be hers, or name her. The administrator decides what becomes of it."""

    is_likely_hers: bool

    @property
    @abstractmethod
    def key(self) -> str:
        """The same each time that it is found."""

    @property
    @abstractmethod
    def description(self) -> str: ...

    @property
    @abstractmethod
    def remedy(self) -> str:
        """What `remove` does."""

    @property
    @abstractmethod
    def names(self) -> list[UUID]:
        """The other patients whom the description names."""

    @abstractmethod
    def remove(self) -> None:
        """Call inside `writing()`."""
