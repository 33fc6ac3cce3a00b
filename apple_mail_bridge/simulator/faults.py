"""The ways in which an Apple Event fails."""

BAD_PARAMETER = -50
USER_CANCELLED = -128
CONNECTION_INVALID = -609
CANNOT_CONVERT = -1700
NOT_UNDERSTOOD = -1708
TIMED_OUT = -1712
INVALID_INDEX = -1719
NO_SUCH_OBJECT = -1728
NOT_PERMITTED = -1743
SCRIPT_ERROR = -2700
HANDLER_FAILED = -10000
CANNOT_SET = -10006
CANNOT_MAKE = -10024

# The German is ours: what matters is that it differs, so that nothing classifies by text.
_WORDING = {
    -600: ("Application isn't running.", "Das Programm läuft nicht."),
    BAD_PARAMETER: ("Parameter error.", "Parameterfehler."),
    USER_CANCELLED: ("User canceled.", "Von Benutzer:in abgebrochen."),
    CANNOT_MAKE: ("Can't make or move that element.", "Das Element passt nicht dorthin."),
    CONNECTION_INVALID: ("Connection is invalid.", "Die Verbindung ist ungültig."),
    CANNOT_CONVERT: ("Can't convert types.", "Typen können nicht konvertiert werden."),
    NOT_UNDERSTOOD: ("Message not understood.", "Die Nachricht wurde nicht verstanden."),
    TIMED_OUT: ("AppleEvent timed out.", "Zeitüberschreitung beim AppleEvent."),
    INVALID_INDEX: ("Invalid index.", "Ungültiger Index."),
    NO_SUCH_OBJECT: ("Can't get object.", "Das Objekt kann nicht gelesen werden."),
    HANDLER_FAILED: ("AppleEvent handler failed.", "Fehler in der AppleEvent-Routine."),
    CANNOT_SET: ("Can't set that.", "Der Wert kann nicht gesetzt werden."),
}
# Also the whole text of a refused Automation permission (measured).
_GENERIC = ("An error occurred.", "Ein Fehler ist aufgetreten.")


class EventError(Exception):
    """A failure that Mail would report, and that a script can catch."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


class Crash(Exception):
    """Mail dies during this event."""


class NotModelled(Exception):
    """Something that Mail does and the simulator does not. No script can catch it."""


def wording(number: int, language: str) -> str:
    english, german = _WORDING.get(number, _GENERIC)
    return german if language == "de" else english
