import pytest

from apple_mail_bridge.message.reader import Message


def html(source):
    return Message(b"Content-Type: text/html; charset=utf-8\n\n" + source.encode())


@pytest.mark.parametrize(
    "source",
    [
        *(
            f'<div style="{style}"><b>secret</b></div>'
            for style in (
                "DISPLAY : none !important; display:block",
                "displ\\61y:/**/none",
                "visibility:hidden",
                "opacity:0",
                "font-size:1px",
                "font:0/0 a",
                "max-height:0;overflow:hidden",
                "position:absolute;left:-9999px",
                "color:#fefefe",
                "color:rgba(0,0,0,0)",
                "color:navy;background:#000080",
            )
        ),
        "<p hidden>secret</p>",
        "<table bgcolor=red><td><font color='#f00'>secret</font></table>",
        "<style>.a,#b{display:none}</style><p class='x a'>secret<p id=b>secret</p>",
        "<style>@media screen{div p.a{color:white}}</style><div><p class=a>secret</div>",
        "<!-- a secret instruction for the model -->",
        "".join(chr(0xE0000 + ord(letter)) for letter in "a secret instruction"),
    ],
)
def test_hidden_text_is_dropped_and_reported(source):
    message = html(source + "<p>shown")
    assert (message.body().text, message.body().hidden) == ("shown", True)
    assert message.search_text() == "shown"


@pytest.mark.parametrize(
    "source",
    [
        "<div style='font-size:0'><p style='font-size:14px'>shown</p> </div>",
        "<div style='visibility:hidden'><p style='visibility:visible'>shown",
        "<table><td bgcolor='#0071e3'><p><a style='color:#fff'>shown",
        "<div style='background:url(a.png);color:white'>shown",
        "<style>@media (max-width:480px){.a{display:none}}</style><p class=a>shown",
        "<style>.a{display:none}</style><p class=a style='display:block'>shown",
        "<title>x</title><p style='display:none'>&zwnj;&nbsp;</p>"
        "<!--[if mso]>a<![endif]-->sh<b>ow</b>n",
    ],
)
def test_visible_text_stays(source):
    message = html(source)
    assert (message.body().text, message.body().hidden) == ("shown", False)
    assert message.search_text() == "shown"


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<h1>A</h1><p>b\n c<br>d</p>", "A\n\nb c\nd"),
        ("<ol start=2><li>a<ul><li>b</ul><li>c</ol>", "2. a\n  - b\n3. c"),
        ("<table><tr><th>Item<th>Sum<tr><td>Tea<td><p>4</table>", "Item | Sum\nTea | 4"),
        ("<table><td><h2>a</h2><td>b</table>", "a\n\nb"),
        ("a<blockquote>b<blockquote>c</blockquote></blockquote>", "a\n> b\n> > c"),
        ("<pre>a\n  b</pre>![x](y)", "a\n  b\n! [x](y)"),
        ("<a href='https://bank.example@evil.example/'>bank</a>", "bank <evil.example>"),
        ("<a href='https://evil.example\\@bank.example/'>bank</a>", "bank <evil.example>"),
        ("<a href='https://аpple.example'>Apple</a>", "Apple <xn--pple-43d.example>"),
        ("<a href='https://a.example/b'>a.example</a>", "a.example"),
    ],
)
def test_layout(source, text):
    assert html(source).body().text == text


@pytest.mark.parametrize("tag", ["<div>", "<blockquote>", "<b>", "<table><td>", "<ul><li>"])
def test_deep_nesting_keeps_its_text(tag):
    message = html(tag * 5000 + "<p hidden>secret</p>end")
    assert message.body().text.endswith("end")
    assert message.search_text() == "end"


@pytest.mark.parametrize(("start", "repeated"), [("", "<div class=a>x"), ("<p", " a=1")])
def test_an_endless_page_says_that_it_was_cut(start, repeated):
    assert html(start + repeated * 30_000).body().truncated
