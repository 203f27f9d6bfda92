import pytest

from commitlens.mail.html import html_to_text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>a  <b>b</b>\n c</p><p>d<br>e", "a b c\nd\ne"),
        ("<PRE class='a>b'> a\n\n  <a href=x>b</a></PRE> c  d", " a\n\n  b\nc d"),
        ("<pre>+a\n</pre><pre>-b\n</pre>", "+a\n-b\n"),
        ("<p>&lt;b&gt; &amp;amp; &#233; 1 < 2", "<b> &amp; é 1 < 2"),
        ("<title>t</title><script>if (a<b) c='<p>'</script><!-- <p> -->a", "a"),
        ("<table><tr><td>a<td>b</table>", "a\nb\n"),
        ("<form><pre>a</pre></form>", "a\n"),
        ("a<<b>div>b", "a<div>b"),
    ],
)
def test_text(html, text):
    assert html_to_text(html) == text


@pytest.mark.parametrize("tags", ["<div>", "<li><ol>", "<dl><dd>", "<p><em id={}>"])
def test_tags_that_are_never_closed(tags):
    assert html_to_text("".join(f"{tags.format(n)}x" for n in range(3000))).split() == ["x"] * 3000
