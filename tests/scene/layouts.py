"""The same data in any of the ways that TOML allows, picked at random."""

import json


def laid_out(data, random):
    """Text in which each assignment on a line of its own has a comment: `# of`, and its path."""
    chains = [[]]  # Each is a list of blocks that must stay in order. The first is the top.
    top = _body(data, (), (), random, chains)
    blocks = []
    while chains := [chain for chain in chains if chain]:
        blocks.append(chains[0 if random.random() < 0.5 else random.randrange(len(chains))].pop(0))
    lines = ["# A file", "", *top]
    for number, block in enumerate(blocks):
        lines += random.choice([[], [""], ["", f"# Banner {number}", ""], ["", "# [not.this]"]])
        lines += block
    return "\n".join(lines) + random.choice(["", "\n", "\n\n# The end"])


def _body(table, keys, dotted, random, chains):
    """The lines under a header. Tables with headers of their own go into `chains`."""
    lines, is_in_array = [], any(isinstance(key, int) for key in keys)
    for key, value in table.items():
        path, way = (*keys, key), random.random()
        is_listing = isinstance(value, list) and value and isinstance(value[0], dict)
        if isinstance(value, dict) and value and way < 0.25:
            lines += _body(value, path, (*dotted, key), random, chains)
        elif (isinstance(value, dict) or is_listing) and way < 0.8:
            chains += [] if is_in_array else [[]]
            chain = chains[-1]
            for number, item in enumerate(value if is_listing else [value]):
                name = _dotted(path, random)
                chain.append(block := [f"[[{name}]]" if is_listing else f"[{name}]"])
                block += _body(item, path + (number,) * bool(is_listing), (), random, chains)
                if len(block) == 1 and item and not is_listing and random.random() < 0.7:
                    block.clear()  # Its inner tables imply it.
        else:
            head = random.choice(["", "  "]) + _dotted((*dotted, key), random)
            text = f"{head}{random.choice(['=', ' = '])}{_value(value, random)}"
            lines.append(f"{text}  # of {json.dumps(path)}")
    if not dotted and random.random() < 0.3:
        random.shuffle(lines)
    return lines


def _dotted(keys, random):
    def spelled(key):
        key = (
            key.replace("color", "colour") if key != "colliders" and random.random() < 0.5 else key
        )
        return key if key.isascii() and key.isidentifier() and random.random() < 0.9 else _text(key)

    return random.choice([".", ".", " . "]).join(spelled(k) for k in keys if isinstance(k, str))


def _text(text):
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007F")


def _value(value, random):
    if isinstance(value, dict):
        pairs = []
        for key, item in value.items():
            is_dotted = isinstance(item, dict) and item and random.random() < 0.3
            if is_dotted:
                pairs += [f"{_text(key)}.{_text(k)} = {_value(v, random)}" for k, v in item.items()]
            else:
                pairs.append(f"{_dotted([key], random)} = {_value(item, random)}")
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        gaps = [", "] * 5 + [",", ", # an item, ]\n  ", "\n  , ", ",\n  # above }\n  ", " # a\n,"]
        text = "".join(_value(item, random) + random.choice(gaps) for item in value[:-1])
        end = random.choice(["", "", ",", ",\n", " # last\n", ", # last\n  # more\n"])
        text += _value(value[-1], random) + end if value else ""
        return "[" + random.choice(["", "", " ", " # first\n  "]) + text + "]"
    if isinstance(value, str) and value.isprintable() and "'" not in value:
        return random.choice([_text(value), f"'{value}'", f"'''\n{value}'''"])
    return _text(value)
