"""The forms that the upload and preview pages of reviews, labels and lexicons share."""

from contextlib import suppress
from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from arsa_site.accounts.models import User
from arsa_site.core.errors import InputError
from arsa_site.tables.reader import Table, TableLayout, open_table
from arsa_site.tables.source import HeaderPredicate, SelectionRequiredError
from arsa_site.uploads import services
from arsa_site.uploads.models import Upload
from arsa_site.web import builtin_names
from arsa_site.web.template_filters import render_message


class UploadForm(forms.Form):
    """The file field of an import's first page."""

    file = forms.FileField(label=_("File"), max_length=255)

    def store(self, owner: User, is_header: HeaderPredicate) -> Upload | None:
        """Store and return the upload if it can be read as a table. Otherwise add a form error and return None.

        `is_header` returns whether a cell is a known column name.
        """
        if not self.is_valid():
            return None
        try:
            upload = services.store_upload(file=self.cleaned_data["file"], owner=owner)
            # A missing sheet or CSS selector is not an error here, because the preview page asks for it.
            with services.discard_on_error(upload), suppress(SelectionRequiredError):
                open_table(upload.path, is_header)
        except InputError as error:
            self.add_error("file", f"{self.cleaned_data['file'].name}: {render_message(error.message)}")
            return None
        return upload


class LayoutForm(forms.Form):
    """The layout of a file: which sheets or elements to read, and whether the first row is a header.

    It is bound to the preview page's query string. `open_table` sets `sheet_names` and `is_web_page`, from which the
    template decides whether to show the sheet list and the selector field.
    """

    sheet_names: list[str] = []
    is_web_page = False

    sheet = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    selector = forms.CharField(label=_("CSS selector"), required=False, widget=forms.TextInput({"dir": "ltr"}))
    header = forms.TypedChoiceField(
        label=_("First row"),
        choices=[("", _("Detect automatically")), ("1", _("Header")), ("0", _("Data"))],
        coerce=lambda value: value == "1",
        empty_value=None,
        required=False,
    )

    def get_layout(self) -> TableLayout:
        """Return the keyword arguments `sheet`, `selector` and `header` of `open_table`, or none if invalid."""
        return cast(TableLayout, self.cleaned_data) if self.is_valid() else {}

    def open_table(self, upload: Upload, is_header: HeaderPredicate, *, skip_bad_rows: bool = False) -> Table:
        """Open `upload` with this layout. Set `sheet_names` and `is_web_page`, also on SelectionRequiredError."""
        self.is_web_page = upload.path.suffix in (".html", ".htm") or bool(self.get_layout().get("selector"))
        layout = self.get_layout() | {"skip_bad_rows": skip_bad_rows}
        try:
            table = open_table(upload.path, is_header, **layout)
        except SelectionRequiredError as error:
            self.sheet_names = error.sheet_names
            self.is_web_page |= not error.sheet_names
            raise
        self.sheet_names = table.sheet_names
        self.is_web_page |= any(".htm" in name for name in table.selected_sheet_names)
        return table


def build_column_field(label: Any, table: Table, *, required: bool = False) -> forms.TypedChoiceField:
    """Return a field that selects a column of `table`. Its cleaned value is the column index, or None."""
    choices = [("", _("None")), *enumerate(map(builtin_names.translate_name, table.columns))]
    return forms.TypedChoiceField(label=label, choices=choices, coerce=int, empty_value=None, required=required)
