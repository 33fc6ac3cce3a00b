"""What lives as long as the process, and what lives for one call."""

from functools import cached_property
from typing import TYPE_CHECKING

from apple_mail_bridge.audit import AuditEntry
from apple_mail_bridge.budget import Budget
from apple_mail_bridge.reader import Reader
from apple_mail_bridge.settings import Settings

if TYPE_CHECKING:
    from apple_mail_bridge.bridge.programs import Bridge
    from apple_mail_bridge.bridge.reader import BridgeReader


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings


class Call:
    """The bridge is imported only when needed, which keeps commands quick to start."""

    def __init__(self, service: Service, operation: str) -> None:
        self.service = service
        self.settings = service.settings
        self.budget = Budget()
        self.audit = AuditEntry(operation)

    @cached_property
    def bridge(self) -> "Bridge":
        from apple_mail_bridge.bridge.programs import Bridge

        return Bridge(self.settings, self.budget)

    @cached_property
    def scripted(self) -> "BridgeReader":
        from apple_mail_bridge.bridge.reader import BridgeReader

        return BridgeReader(self.bridge)

    @cached_property
    def reader(self) -> Reader:
        return self.scripted
