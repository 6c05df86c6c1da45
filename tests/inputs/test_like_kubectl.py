"""The reader gives the values that kubectl would send. One call of kubectl reads a folder of generated files."""

import json
import os
import random
import subprocess

import pytest

from quotaspec.clusters import packages
from quotaspec.inputs.documents import read_documents
from quotaspec.inputs.files import read_yaml
from quotaspec.inputs.manifests import objects_of
from quotaspec.model.errors import BadInput
from quotaspec.model.releases import DEFAULT

SEED = 9
WORDS = """
    y Y n N yes Yes YES yEs no No NO on On ON oN off Off OFF true True TRUE tRue false False FALSE null Null NULL nUll ~
    12:30 1:2:3 190:20:30.15 2001-01-02 2001-1-2 2001-12-14T21:59:43.10-05:00 2001-12-14t21:59:43Z 0 -0 +0 00 08 0o8 0x
    0b2 -0b11 0b-11 0b+1 0_7 _1 1_ 1__0 0x_f 0_x1 -_1 . .. .5 -.5 +.5 5. ._5 .5_ .5_5 .5e1_0 1e3 1E3 1e 1e+3 1e-7 1e20 1e21 1e400 -0.0 1.0 0.1
    1.10 1.2.3 .inf -.Inf .nan .Nan inf NaN 0x1p3 .0x1 9223372036854775807 9223372036854775808 +9223372036854775808
    -9223372036854775808 -9223372036854775809 18446744073709551615 18446744073709551616 0xffffffffffffffff 9007199254740993
    9007199254740993.0 1e18 1234567.0 100000.0 1000000.0 16777217.0 1e39 100m 1Gi 1e3Mi = << é ١٢ 1٢ a#b a:b -a ?a
""".split()  # noqa: SIM905
NO_KEYS = (".inf", "-.Inf", ".nan", "1e39")  # kubectl takes them; we ask for quotes
TAGS = ["!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!", "!custom", "!!map", "!!seq", "!!set"]
WRITTEN = [
    "",
    "2001-12-14 21:59:43.10",
    r'"\t\n\x41\u00e9\U0001F600\0\e\N\_\ \""',
    r'"a\/b"',
    r'"\ud83d\ude00"',
    "'it''s'",
    "one\n  two\n\n  three",
    '"one \\\n  two"',
    "!!binary aGk=",
    "!!binary /w==",
    "!!binary |\n  aG\n  k=",
    "!!set {a, b}",
    "!!omap [a: 1, b: 2]",
    "!custom {a: 1}",
    "[a: 1, b, {c}, ? d]",
    "{a:1, b: c:d, e: http://x/y?z}",
    "[a, b, ]",
    "\n  ? a\n  : b",
    "a\u00a0b",
    "\u00a0a",
    "a\tb",
    "a\u2028  b",
    "a\u0085  b",
    "|\n  a\n  \tb",
    "|\n  a\n  ---\n  b",
    "|\n  # a\n  b",
    "{<<: {a: 1}, '<<': 2}",
    "{!!merge <<: {a: 1}}",
    "{!!str <<: {a: 1}}",
    "{a: &k <<, *k : {b: 1}}",
    "{a: &k b, *k : c}",
    "&a [&a 1, *a]",
    "[&a [&a 1], *a]",
    "{a: 1, a: 1}",
]


def number(chance):
    digits = "".join(chance.choices("0011789_", k=chance.randint(1, chance.choice([3, 3, 22]))))
    start = chance.choice(["", "", "", "0", "0x", "0X", "0o", "0O", "0b", "0B", "."])
    end = chance.choice(["", "", "", "", ".", ".0", ".25", ".2_5", "e3", "E-2", ".5e+10", "f", ":30", "Mi"])
    return chance.choice(["", "", "-", "+"]) + start + digits + end


def block(chance):
    head = chance.choice("|>") + chance.choice(["", "-", "+"]) + chance.choice(["", "2"])
    return "\n".join([head, "  a", *chance.choices(["  b", "    c", "", "  ", "  d  ", "  # e", "  \tf"], k=4)])


def merges(chance):
    def pairs():
        return [f"{key}: {chance.choice(['{x: 1}', '{z: 2}', *'123'])}" for key in chance.sample("abcd", 2)]

    sources = [f"&s{at} {{{', '.join(pairs())}}}" for at in (0, 1, chance.choice([0, 1]))]
    entries = [*pairs(), *chance.sample(["<<: *s0", "<<: *s1", "<<: [*s0, *s1]", "<<: [*s1, {a: 9}]"], 2)]
    chance.shuffle(entries)
    return f"[{', '.join(sources)}, {{{', '.join(entries)}}}]"


def yaml_object(name, value):
    return f"apiVersion: test.invalid/v1\nkind: Thing\nmetadata: {{name: {name}}}\nvalue: {value}\n"


def json_object(name, value="1"):
    return f'{{"apiVersion": "test.invalid/v1", "kind": "Thing", "metadata": {{"name": "{name}"}}, "value": {value}}}'


def files(chance):
    """Texts, some with an encoding. Each names its objects NAME, or NAME.something."""
    scalars = [*WORDS, *(number(chance) for _ in range(1000))]
    values = [
        *scalars,
        *WRITTEN,
        *(f"\n  {key}: 1" for key in scalars if key not in NO_KEYS),
        *(f"'{word}'" for word in WORDS),
    ]
    values += [f"{tag} {word}" for tag in TAGS for word in [*chance.sample(WORDS, 20), "1", "'1'", "", "2001-01-02"]]
    values += [make(chance) for make in (block, merges) for _ in range(200)]
    yield from (yaml_object("NAME", value) for value in values)
    numbers = ["1.0", "1e3", "1.5", "-0", "-0.0", "1e21", "18446744073709551615", "9007199254740993", "0o7", "NaN"]
    for value in [*numbers, r'"\ud83d\ude00 \/"', '{"a": 1, "a": 1}', "[1, ]", '"\x7f"']:
        yield json_object("NAME", value)
    one, two = yaml_object("NAME", "é"), yaml_object("NAME.2", "|\n  a\n  b")
    first, second = json_object("NAME"), json_object("NAME.2")
    yield from (first + gap + second for gap in ("", " ", "\n", "\r\n\r\n", "\n---\n", "\n--- # note\n"))
    yield from (f"{first}\n---\n{two}", f"{one}---\n{second}", f"{first}\n{second}\nnull\n", f"{first}\n# note\n")
    yield from (
        one + gap + two for gap in ("---\n", "---  \n", "--- # a\n", "...\n---\n", "---\n# a\n---\nnull\n---\n")
    )
    yield from (f"---\n{one}---\n", f"%YAML 1.1\n---\n{one}", f"{one}...\n", f"{one}---\n\ufeff{two}", two.rstrip())
    yield from (f"{one}---#a\n{two}", f"{one}\t\n", f"{one}\t# note\n", one.replace(": ", ":\t"))
    for text in (f"{one}---\n{two}", first + second):
        for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
            yield from ((f"\ufeff{text}".replace("\n", end), encoding) for end in ("\n", "\r\n"))
    bare = "{metadata: {name: NAME.2}, value: 0x10}"
    yield f"apiVersion: test.invalid/v1\nkind: ThingList\nitems: [{first}, {bare}]"
    yield f"apiVersion: v1\nkind: List\nitems: [{first}, {{apiVersion: v1, kind: List, items: [{second}]}}]"
    yield f"apiVersion: v1\nkind: List\nitems: []\n---\n{one}"


def kubectl_reads(folder):
    """Objects by the file that they came from. A file that kubectl refuses has none."""
    kubectl = packages.control_plane(DEFAULT) / "kubectl"
    command = [kubectl, "annotate", "--local", "-f", folder, "absent-", "-o", "jsonpath={@}{'\\n'}"]
    done = subprocess.run(command, env={"KUBECONFIG": os.devnull, "KUBERC": "off"}, capture_output=True, check=False)
    objects = {}
    for item in map(json.loads, done.stdout.splitlines()):
        objects.setdefault(item["metadata"]["name"].partition(".")[0], []).append(item)
    return objects


def comparable(objects):
    """As text, in which true is not 1. Go holds a whole number beyond 64 bits as a float."""

    def whole(text):
        return int(text) if abs(int(text)) < 2**63 else float(text)

    values = [[item["apiVersion"], item["kind"], item["metadata"]["name"], item["value"]] for item in objects]
    return json.dumps(json.loads(json.dumps(values), parse_int=whole), sort_keys=True)


def test_whatever_kubectl_takes_is_read_with_the_same_values(tmp_path):
    for at, content in enumerate(files(random.Random(SEED))):
        text, encoding = content if isinstance(content, tuple) else (content, "utf-8")
        (tmp_path / f"f{at}.yaml").write_bytes(text.replace("NAME", f"f{at}").encode(encoding))
    taken, differences = kubectl_reads(tmp_path), []
    for name, objects in taken.items():
        path = tmp_path / f"{name}.yaml"
        try:
            ours = comparable(objects_of(read_documents(read_yaml(path))))
        except BadInput as error:
            ours = str(error)
        if ours != comparable(objects):
            differences.append(f"{path.read_bytes()[60:]}\n  kubectl: {comparable(objects)}\n  ours: {ours}")
    print(f"kubectl took {len(taken)} of {at + 1} files")
    assert len(taken) > 0.9 * at
    assert not differences, "\n".join(differences)


@pytest.mark.parametrize("text", ["a: {b: 1, b: 2}", "a: {b: 1, b: true}", '{"a": {"b": 1, "b": 2}}'])
def test_a_key_with_two_values_is_ambiguous_unless_a_program_rendered_it(text):
    with pytest.raises(BadInput, match='"b" is given twice'):
        read_documents(text)
    assert repr(read_documents(text, rendered=True)[0].value) in ("{'a': {'b': 2}}", "{'a': {'b': True}}")
