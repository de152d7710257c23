"""A copy of an explorer's figure that is saved with the notebook, as an ordinary output.

A widget's output holds only a reference to the kernel. The snapshot is the output after it, and
its style sheet shows it in the widget's position whenever JupyterLab cannot render that widget.
An untrusted notebook renders neither widgets nor style sheets, so it shows the snapshot too.
"""

from base64 import b64encode
from html import escape

STYLE = """<style>
.explorer-snapshot { display: none }
.jp-OutputArea-child:not(:has(.explorer)) + * .explorer-snapshot { display: block }
.jp-OutputArea-child:not(:has(.explorer)):has(+ * .explorer-snapshot),
.jp-OutputArea-child:has(.explorer) + :has(.explorer-snapshot) { display: none }
</style>"""
NOTE = "This is the explorer as it was saved. Run the cells to use it."


def create_snapshot(image_file: bytes, alt_text: str, status_html: str) -> dict[str, str]:
    """Return a MIME bundle with `image_file` or, if that is empty, with `status_html`."""
    content = status_html
    if image_file:
        url = f"data:image/png;base64,{b64encode(image_file).decode()}"
        content = f'<img src="{url}" alt="{escape(alt_text)}">'
    return {"text/html": f'{STYLE}<div class="explorer-snapshot">{content}<p>{NOTE}</p></div>'}
