"""One SMTP transaction, which knows at every moment whether the message may have left."""

import smtplib
from collections.abc import Sequence
from dataclasses import dataclass, field

_ERRORS = range(400, 600)


@dataclass
class Submission:
    sender: str
    recipients: Sequence[str]
    raw: bytes
    refused: list[str] = field(default_factory=list)
    # Why the server took it for nobody.
    refusal: str = ""
    may_have_left: bool = False
    is_accepted: bool = False

    def run(self, client: smtplib.SMTP) -> None:
        size = [f"SIZE={len(self.raw)}"] if client.has_extn("size") else []
        if (code := client.mail(self.sender, size)[0]) != 250:
            self.refusal = f"The server refused the sender or the size ({code})."
            return
        self.refused = [to for to in self.recipients if client.rcpt(to)[0] not in (250, 251)]
        if len(self.refused) == len(self.recipients):
            self.refusal = "The server refused every recipient."
            return
        self.may_have_left = True
        try:
            code = client.data(self.raw)[0]
        except smtplib.SMTPDataError as error:
            code = error.smtp_code
        else:
            self.is_accepted = code == 250
        if code in _ERRORS:
            self.may_have_left, self.refusal = False, f"The server refused the message ({code})."
