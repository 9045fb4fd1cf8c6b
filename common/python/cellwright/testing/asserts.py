"""Compiles a test file so that a failed comparison shows both of its sides."""

import ast
import reprlib
from types import CodeType
from typing import Any

EXPLAIN = "_cellwright_explain"

_shortener = reprlib.Repr()
_shortener.maxlist = _shortener.maxtuple = _shortener.maxdict = _shortener.maxset = 20
_shortener.maxstring = _shortener.maxother = 200


def explain(left: Any, right: Any) -> str:
    return f"\n   left: {_shortener.repr(left)}\n  right: {_shortener.repr(right)}"


class _Rewriter(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> Any:
        test = node.test
        if node.msg or not isinstance(test, ast.Compare) or len(test.ops) != 1:
            return node
        # Names that no program can spell, so that they hide none of the test's.
        names = ("@left", "@right")
        left, right = (ast.Name(name, ast.Load()) for name in names)
        statements: list[ast.stmt] = [
            ast.Assign([ast.Name(name, ast.Store())], side)
            for name, side in zip(names, (test.left, test.comparators[0]))
        ]
        message = ast.Call(ast.Name(EXPLAIN, ast.Load()), [left, right], [])
        statements.append(ast.Assert(ast.Compare(left, test.ops, [right]), message))
        statements.append(ast.Delete([ast.Name(name, ast.Del()) for name in names]))
        return [ast.fix_missing_locations(ast.copy_location(each, node)) for each in statements]


def compile_test_file(source: bytes, path: str) -> CodeType:
    """Run the code with `explain` in its globals, under the name EXPLAIN."""
    code: CodeType = compile(_Rewriter().visit(ast.parse(source, path)), path, "exec")
    return code
