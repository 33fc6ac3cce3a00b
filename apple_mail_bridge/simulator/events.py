"""Receives a script's Apple Events: counts them, injects faults and carries them out."""

import os
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

from apple_mail_bridge.simulator import costs, dictionary, faults, files
from apple_mail_bridge.simulator.faults import EventError, NotModelled
from apple_mail_bridge.simulator.model.application import Application
from apple_mail_bridge.simulator.model.message import Message
from apple_mail_bridge.simulator.model.objects import Elements, Item, Step
from apple_mail_bridge.simulator.resolver import Each, Resolver
from apple_mail_bridge.simulator.switches import Switches
from apple_mail_bridge.store.layout import find_store

# Commands that JXA adds to those of the dictionary, with their parameters.
_COMMANDS: dict[str, list[str]] = dictionary.COMMANDS | {
    name: [] for name in ("get", "set", "properties", "activate", "launch", "push", "unshift")
}


class Session:
    """Mail, for the length of one script."""

    def __init__(self, home: str, switches: Switches) -> None:
        self.home, self.switches = home, switches
        self.clock = costs.Clock(switches.slowdown)
        self.running = switches.running
        self.events = 0
        self.opened: list[int] = []
        # Each takes the direct parameter and the named ones. Other commands are not modelled.
        self._handlers: dict[str, Callable[[Any, dict[str, Any]], object]] = {
            "get": self._get,
            "count": self._count,
            "exists": self._exists,
            "properties": self._properties,
            "open": self._open,
            "activate": self._activate,
            "launch": lambda direct, named: None,
            "extractNameFrom": lambda direct, named: _split_sender(direct)[0],
            "extractAddressFrom": lambda direct, named: _split_sender(direct)[1],
        }

    @cached_property
    def mail(self) -> Application:
        store = find_store(self.home)
        if store is None:
            raise NotModelled(f"a home without a Mail store ({self.home})")
        return Application(store, self.switches, self.clock)

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(self.mail)

    def send(self, verb: str, chain: list[Step], arguments: list[Any]) -> object:
        """Answer a script that calls, counts or assigns to a specifier."""
        self._receive()
        if verb == "count":
            return self._resolver.count(self._resolver.resolve(chain))
        if verb == "assign":
            self._assign(chain)
        term = chain[-1][1] if chain and chain[-1][0] == "term" else None
        if term in _COMMANDS:
            return self._command(term, chain[:-1], arguments)
        if term in dictionary.CLASSES and len(chain) == 1:
            raise NotModelled(f"making a new {term}")
        if arguments:
            raise EventError(faults.NOT_UNDERSTOOD)
        return self._resolver.result(self._resolver.resolve(chain))

    def _receive(self) -> None:
        switches = self.switches
        self.events += 1
        self.clock.begin_event()
        if self.events == 1:
            self._hang(switches.hang_seconds)
            self.clock.sleep(switches.busy_seconds)
        if not self.running:
            self.running = True
            self.clock.sleep(costs.LAUNCH)
        self.clock.charge(costs.EVENT)
        if not switches.automation_allowed:
            raise EventError(faults.NOT_PERMITTED)
        if self.events == switches.fault_at_event:
            raise EventError(switches.fault_number)

    def _hang(self, seconds: float) -> None:
        if seconds:
            # A killed run logs nothing, so a test learns its process id here.
            path = f"{self.home}/{files.HANGING_PID}"
            with open(f"{path}.{os.getpid()}", "w", encoding="ascii") as file:
                file.write(str(os.getpid()))
            os.replace(file.name, path)
            time.sleep(seconds)
            self.clock.sleep(seconds)

    def _command(self, name: str, receiver: list[Step], arguments: list[Any]) -> object:
        # `Mail.open(message)` and `message.open()` are the same event.
        if receiver or name == "properties":
            arguments = [{"$specifier": receiver}, *arguments]
        if name == "set":
            self._assign(receiver)
        if name not in self._handlers:
            raise NotModelled(f"the command {name}")
        direct = arguments[0] if arguments else None
        named = arguments[1] if len(arguments) > 1 else {}
        if not isinstance(named, dict) or not named.keys() <= set(_COMMANDS[name]):
            raise EventError(faults.NOT_UNDERSTOOD)
        return self._handlers[name](direct, named)

    def _assign(self, chain: list[Step]) -> None:
        owner = self._resolver.resolve(chain[:-1])
        if not chain or not isinstance(owner, Item | Elements) or chain[-1][0] != "term":
            raise EventError(faults.CANNOT_SET)
        term, terms = chain[-1][1], dictionary.terms(owner.class_name)
        if term not in terms.writable:
            raise EventError(faults.CANNOT_SET)
        raise NotModelled(f"setting {owner.class_name}.{term}")

    def _resolve(self, direct: object) -> object:
        if not isinstance(direct, dict) or "$specifier" not in direct:
            raise EventError(faults.CANNOT_CONVERT)
        return self._resolver.resolve(direct["$specifier"])

    def _get(self, direct: object, named: dict[str, Any]) -> object:
        return self._resolver.result(self._resolve(direct))

    def _count(self, direct: object, named: dict[str, Any]) -> object:
        if named:
            raise NotModelled("counting with `each`")
        return self._resolver.count(self._resolve(direct))

    def _exists(self, direct: object, named: dict[str, Any]) -> bool:
        try:
            target = self._resolve(direct)
            return target.count() > 0 if isinstance(target, Elements) else target is not None
        except EventError as error:
            if error.number in (faults.NO_SUCH_OBJECT, faults.INVALID_INDEX):
                return False
            raise

    def _properties(self, direct: object, named: dict[str, Any]) -> object:
        return self._all_values(self._resolve(direct))

    def _all_values(self, target: object) -> object:
        if isinstance(target, Elements | Each):
            members = target.items() if isinstance(target, Elements) else target
            return [self._all_values(member) for member in members]
        if not isinstance(target, Item):
            raise EventError(faults.NO_SUCH_OBJECT)
        if isinstance(target, Message):
            self.clock.charge(costs.ALL_MESSAGE_PROPERTIES)
        terms = [
            term for term in dictionary.terms(target.class_name).properties if term != "password"
        ]
        return {term: self._resolver.result(target.value(term)) for term in terms}

    def _open(self, direct: object, named: dict[str, Any]) -> None:
        for one in direct if isinstance(direct, list) else [direct]:
            if isinstance(one, dict) and "$path" in one:
                raise NotModelled("opening a file")
            message = self._resolve(one)
            if not isinstance(message, Message):
                raise EventError(faults.NOT_UNDERSTOOD)
            self.opened.append(message.rowid)

    def _activate(self, direct: object, named: dict[str, Any]) -> None:
        self.mail.frontmost = True


def _split_sender(text: object) -> tuple[str, str]:
    from email.utils import parseaddr

    if not isinstance(text, str):
        raise EventError(faults.CANNOT_CONVERT)
    name, address = parseaddr(text)
    return name or address, address
