import pytest

ASK = """const app = Application.currentApplication(); app.includeStandardAdditions = true;
    return app.displayDialog("Send?", {buttons: ["No", "Send"], defaultButton: 1,
                                       cancelButton: "No", givingUpAfter: 40})"""


@pytest.mark.parametrize(
    ("answer", "reply"),
    [
        ("", {"buttonReturned": "", "gaveUp": True}),
        ("Send", {"buttonReturned": "Send", "gaveUp": False}),
        ("No", -128),
    ],
)
def test_a_dialog_needs_neither_mail_nor_automation(script, blank, answer, reply):
    assert script(ASK, dialog_answer=answer, running=False, automation_allowed=False) == reply
    [shown] = blank.dialogs()
    assert (shown["text"], shown["default_button"]) == ("Send?", "No")
    assert (blank.runs()[-1]["seconds"] > 40) == (answer == "")


def test_a_dialog_needs_the_standard_additions(script):
    assert script("Application.currentApplication().displayDialog('Hello')") == -1708
