"""How to make values of the standard library's classes. `$0` is a parameter, and `<a:b>` is `b` of the module `a`."""

from typing import Any

TIME = "<datetime:datetime>(2021, 3, 14, 9, 26{})"
# By a class's module and name: each way, with the types of its parameters.
STOCK: dict[str, list[tuple[str, list[Any]]]] = {
    "builtins.object": [("object()", [])],
    "builtins.bytes": [("$0.encode()", [str])],
    "builtins.bytearray": [("bytearray($0.encode())", [str])],
    "builtins.complex": [("complex($0, $1)", [int, int])],
    "builtins.frozenset": [("frozenset($0)", [list[int]])],
    "builtins.range": [("range($0 % 20)", [int])],
    "builtins.slice": [("slice($0, $1)", [int, int]), ("slice(None, $0)", [int]), ("slice(None, None, $0)", [int])],
    "builtins.type": [(it, []) for it in ("int", "str", "list", "dict", "ValueError")],
    "builtins.function": [
        ("lambda value: value", []),
        ("lambda *args, **kwargs: $0", [Any]),
        ("lambda value: value == $0", [Any]),
        ("lambda left, right: left + right", []),
        ("lambda *args, **kwargs: args", []),
        ("str", []),
        ("len", []),
    ],
    "collections.abc.Iterator": [("iter($0)", [list])],
    "collections.Counter": [("<collections:Counter>($0)", [str])],
    "collections.OrderedDict": [("<collections:OrderedDict>($0)", [dict])],
    "collections.defaultdict": [("<collections:defaultdict>(list, $0)", [dict])],
    "collections.deque": [("<collections:deque>($0)", [list])],
    "datetime.date": [("<datetime:date>(2021, 3, 14) + <datetime:timedelta>(days=$0)", [int])],
    "datetime.datetime": [
        (TIME.format(""), []),
        (TIME.format("") + " + <datetime:timedelta>(days=$0)", [int]),
        (TIME.format("") + " + <datetime:timedelta>(seconds=$0)", [float]),
        (TIME.format(", tzinfo=<datetime:timezone>.utc"), []),
    ],
    "datetime.time": [("<datetime:time>($0, $1)", [int, int])],
    "datetime.timedelta": [("<datetime:timedelta>(days=$0)", [int]), ("<datetime:timedelta>(seconds=$0)", [float])],
    "datetime.timezone": [
        ("<datetime:timezone>.utc", []),
        ("<datetime:timezone>(<datetime:timedelta>(hours=$0))", [int]),
    ],
    "decimal.Decimal": [("<decimal:Decimal>($0)", [int]), ("<decimal:Decimal>(str($0))", [float])],
    "fractions.Fraction": [("<fractions:Fraction>($0, $1)", [int, int])],
    "io.BytesIO": [("<io:BytesIO>($0.encode())", [str])],
    "io.StringIO": [("<io:StringIO>($0)", [str])],
    "pathlib.Path": [("<pathlib:Path>($0)", [str])],
    "re.Match": [('<re:>.compile("(.)(.*)").match($0)', [str])],
    "re.Pattern": [("<re:>.compile($0)", [str])],
    "uuid.UUID": [("<uuid:UUID>(int=$0)", [int])],
}
# What stands in for a class that is abstract, or has another name inside the library.
STAND_INS = {
    "collections.abc.Callable": ["builtins.function"],
    "collections.abc.Generator": ["collections.abc.Iterator"],
    "datetime.tzinfo": ["datetime.timezone"],
    "io.IOBase": ["io.StringIO", "io.BytesIO"],
    "io.TextIOBase": ["io.StringIO"],
    "os.PathLike": ["pathlib.Path"],
    "pathlib.PosixPath": ["pathlib.Path"],
    "pathlib.PurePath": ["pathlib.Path"],
    "typing.BinaryIO": ["io.BytesIO"],
    "typing.IO": ["io.StringIO", "io.BytesIO"],
    "typing.TextIO": ["io.StringIO"],
}
# What a test can do with a function or an iterator that a call gave it.
USES: dict[str, list[tuple[str, list[Any], str | None]]] = {
    "builtins.function": [
        ("$0()", [], None),
        ("$0($1)", [Any], None),
        ("$0($1, $2)", [Any, Any], None),
        ("$0($1)", ["builtins.function"], "builtins.function"),
    ],
    "collections.abc.Iterator": [("list(<itertools:islice>($0, 20))", [], None)],
}
# How a special method is called. Those that end in a semicolon are statements.
SPECIAL = {
    "getitem": "$0[$1]",
    "setitem": "$0[$1] = $2;",
    "delitem": "del $0[$1];",
    "contains": "$1 in $0",
    "iter": "list(<itertools:islice>($0, 20))",
    "reversed": "list(reversed($0))",
    "getattr": "getattr($0, $1)",
    "setattr": "setattr($0, $1, $2)",
    "delattr": "delattr($0, $1)",
    "format": "format($0, $1)",
    "enter": "with $0:\n    pass;",
    "copy": "<copy:>.copy($0)",
    "deepcopy": "<copy:>.deepcopy($0)",
    "neg": "-$0",
    "invert": "~$0",
}
SPECIAL |= {it: f"{it}($0)" for it in ("len", "str", "repr", "bool", "hash", "int", "float", "bytes", "abs", "next")}
SIGNS = "eq == ne != lt < le <= gt > ge >= add + sub - mul * truediv / floordiv // mod % and & or | xor ^ matmul @"
SPECIAL |= {name: f"$0 {sign} $1" for name, sign in zip(SIGNS.split()[::2], SIGNS.split()[1::2], strict=True)}
