"""Clients for paretod. `modelfile` reads and writes its models, and `nn` runs them in PyTorch."""

from .async_client import AsyncClient
from .client import Client
from .errors import (
    BadAnswer,
    Invalid,
    MoreBarsNeeded,
    Overloaded,
    ParetoError,
    TimedOut,
    TlsFailed,
    TooLarge,
    Unauthenticated,
    Unavailable,
    UnknownModel,
)
from .values import Account, Action, Decision, Forecast, Outlook, Outputs

__all__ = [
    "Account",
    "Action",
    "AsyncClient",
    "BadAnswer",
    "Client",
    "Decision",
    "Forecast",
    "Invalid",
    "MoreBarsNeeded",
    "Outlook",
    "Outputs",
    "Overloaded",
    "ParetoError",
    "TimedOut",
    "TlsFailed",
    "TooLarge",
    "Unauthenticated",
    "Unavailable",
    "UnknownModel",
]
