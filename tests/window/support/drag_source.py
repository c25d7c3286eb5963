"""A small window that offers the files named on its command line to a drag, as a file manager would."""

import sys
from pathlib import Path

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk

uris = [Path(path).as_uri() for path in sys.argv[1:]]
window = Gtk.Window(type=Gtk.WindowType.POPUP)
window.move(1500, 0)
window.set_default_size(100, 100)
window.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
window.drag_source_add_uri_targets()
window.connect("drag-data-get", lambda _window, _drag, data, *_: data.set_uris(uris))
window.connect("drag-end", Gtk.main_quit)
window.connect("map-event", lambda *_: print("ready", flush=True))
window.show()
Gtk.main()
