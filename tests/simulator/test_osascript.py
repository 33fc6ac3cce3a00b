import json

import pytest


@pytest.mark.parametrize(
    ("arguments", "stdin", "printed"),
    [
        (["-", "a", "é"], "function run(argv) { return argv.join('+') }", "a+é\n"),
        (["-"], "'use strict'; const run = () => 'strict'", "strict\n"),
        ([], "1 + 1 // last", "2\n"),
        (["-e", "const a = 'x'", "-e", "a"], "", "x\n"),
        (["-e", "function run(argv) { return argv }", "--", "a", "b"], "", "a, b\n"),
        (["-e", "({a: 1, b: 'c'})"], "", "a:1, b:c\n"),
        (["-e", "undefined"], "", ""),
        (["-e", r"'a\0b\u2028'"], "", "a\0b\u2028\n"),
    ],
)
def test_prints_the_result(osascript, arguments, stdin, printed):
    done = osascript(*arguments, stdin=stdin)
    assert (done.returncode, done.stdout, done.stderr) == (0, printed, "")


def test_a_separator_after_a_file_reaches_argv(osascript, tmp_path):
    program = tmp_path / "program.js"
    program.write_text("#!/usr/bin/osascript\nfunction run(argv) { return argv }", "utf-8")
    assert osascript(str(program), "--", "a").stdout == "--, a\n"


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        ("Application('Mail').accounts.byName('x').id()", "Error: Can't get object. (-1728)\n"),
        ("throw new Error('mine')", "Error: mine (-2700)\n"),
        ("Application('Nope')", "Error: Application can't be found. (-2700)\n"),
        ("let let let", " (-2700)\n"),
    ],
)
def test_an_uncaught_error_exits_with_its_number(osascript, script, ending):
    done = osascript("-e", script)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("execution error: Error: ")
    assert done.stderr.endswith(ending)


def test_input_and_output_through_the_objc_bridge(osascript, monkeypatch):
    monkeypatch.setenv("GREETING", "hej")
    script = """
        ObjC.import("stdlib");
        const data = $.NSFileHandle.fileHandleWithStandardInput.readDataToEndOfFile;
        const text = ObjC.unwrap($.NSString.alloc.initWithDataEncoding(data, 4));
        const reply = $(`${$.getenv("GREETING")} ${text}`).dataUsingEncoding(4);
        $.NSFileHandle.fileHandleWithStandardOutput.writeData(reply);
        console.log("note", 1);"""
    done = osascript("-e", script, stdin="Åsa")
    assert (done.stdout, done.stderr) == ("hej Åsa", "note 1\n")


def test_there_are_no_extra_globals(osascript):
    names = json.loads(
        osascript("-e", "JSON.stringify(Object.getOwnPropertyNames(globalThis))").stdout
    )
    assert {"Application", "Automation", "Path", "delay", "ObjC", "$"} <= set(names)
    assert not {"host", "ask", "job", "atob", "performance", "require", "setTimeout"} & set(names)


@pytest.mark.parametrize(
    "write",
    [
        "Mail.inbox.messages[0].deletedStatus = true",
        "Mail.redirect(Mail.inbox.messages[0])",
        "Mail.accounts[0].enabled = false",
        "Application.currentApplication().doShellScript('true')",
    ],
)
def test_what_is_not_modelled_cannot_be_caught(world, osascript, write):
    done = osascript("-e", f"const Mail = Application('Mail'); try {{ {write} }} catch (e) {{}}")
    assert done.returncode == 70
    assert done.stderr.startswith("simulator: not modelled: ")


@pytest.mark.parametrize("content", ['{"ofline": true}', '{"offline": 1}', "[]", "{"])
def test_bad_switches_are_refused(blank, osascript, content):
    (blank.path / "simulator.json").write_text(content, "utf-8")
    done = osascript("-e", "1")
    assert (done.returncode, done.stdout) == (70, "")
