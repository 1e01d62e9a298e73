"""Writes the compound file ([MS-CFB]) of a small Outlook message, with every stream in the mini stream."""

import struct

_END, _NONE = 0xFFFFFFFE, 0xFFFFFFFF


def msg(properties):
    return _compound_file(_storage(properties))


def _storage(properties):
    """A property's number -> text, bytes, or an embedded message's properties. "attachments" is a list."""
    streams = {"__properties_version1.0": bytes(32)}
    for number, value in properties.items():
        if number == "attachments":
            streams |= {f"__attach_version1.0_#{n:08X}": _storage(each) for n, each in enumerate(value)}
        elif isinstance(value, dict):
            streams[f"__substg1.0_{number}000D"] = _storage(value)
        elif isinstance(value, str):
            streams[f"__substg1.0_{number}001F"] = value.encode("utf-16-le")
        else:
            streams[f"__substg1.0_{number}0102"] = value
    return streams


def _chain(table, data, size):
    """Enters the data's sectors in an allocation table. Gives the first one's number, and the sectors."""
    first, count = len(table), -(-len(data) // size)
    table += [*range(first + 1, first + count), _END]
    return first, data.ljust(count * size, b"\0")


def _compound_file(root):
    entries, mini_table, mini = [], [], bytearray()

    def enter(name, value):
        entries.append(entry := {"name": name, "right": _NONE, "child": _NONE, "start": 0, "size": 0})
        number, entry["type"] = len(entries) - 1, 1 if isinstance(value, dict) else 2
        if isinstance(value, dict):
            for inner in value.items():
                child = enter(*inner)
                entries[child]["right"], entry["child"] = entry["child"], child
        else:
            entry["start"], sectors = _chain(mini_table, value, 64)
            entry["size"] = len(value)
            mini.extend(sectors)
        return number

    enter("Root Entry", root)
    table = [0xFFFFFFFD]
    start, body = _chain(table, bytes(mini), 512)
    entries[0] |= {"type": 5, "start": start, "size": len(mini)}
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            *(e["name"].encode("utf-16-le"), 2 * len(e["name"]) + 2, e["type"], 1),
            *(_NONE, e["right"], e["child"], e["start"], e["size"]),
        )
        for e in entries
    )
    directory_at, directory = _chain(table, directory, 512)
    mini_at, mini_sectors = _chain(table, struct.pack(f"<{len(mini_table)}I", *mini_table), 512)
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I",
        *(0x3E, 3, 0xFFFE, 9, 6),
        *(0, 1, directory_at, 0, 4096, mini_at, len(mini_sectors) // 512, _END, 0, 0),
    )
    allocation = struct.pack(f"<{len(table)}I", *table)
    return header.ljust(512, b"\xff") + allocation.ljust(512, b"\xff") + body + directory + mini_sectors
