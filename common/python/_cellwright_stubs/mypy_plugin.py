"""Teaches mypy what the loader does: a script's class has the members of the type of its name.

It stands alone, since it is copied beside the stubs.
"""

from collections.abc import Callable, Iterable
from difflib import get_close_matches

from mypy import nodes
from mypy.errorcodes import ARG_TYPE, ATTR_DEFINED, CALL_ARG
from mypy.plugin import ClassDefContext, FunctionContext, Plugin
from mypy.server.subexpr import get_subexpressions
from mypy.subtypes import is_subtype
from mypy.types import Instance, Type, get_proper_type

ROOTS = ("cellwright.Entity", "cellwright.EntityComponent")
SPAWNERS = ("cellwright.spawn", "cellwright.createEntity")


def is_members(info: nodes.TypeInfo) -> bool:
    return info.module_name == "cellwright" and info.name.endswith("_Members")


def attributes_of(classes: Iterable[nodes.TypeInfo]) -> dict[str, nodes.Var]:
    """The first of these classes that has a name decides."""
    return {name: symbol.node for info in reversed(list(classes))
            for name, symbol in info.names.items() if isinstance(symbol.node, nodes.Var)}


def field_of(variable: nodes.Var) -> Instance | None:
    declared = get_proper_type(variable.type)
    is_field = isinstance(declared, Instance) and declared.type.fullname == "cellwright._Field"
    return declared if is_field and isinstance(declared, Instance) else None


def meant_by(name: str, known: Iterable[str]) -> str | None:
    """The known name of which this one looks like a slip."""
    near = {each.lower(): each for each in known if abs(len(each) - len(name)) <= 1}
    matches = [] if name.startswith("_") else get_close_matches(name.lower(), near, 1, 0.8)
    return near[matches[0]] if matches else None


def assigned_name(statement: nodes.Statement) -> str | None:
    if isinstance(statement, nodes.AssignmentStmt) and len(statement.lvalues) == 1:
        if isinstance(target := statement.lvalues[0], nodes.NameExpr):
            return target.name
    return None


def report_slips(context: ClassDefContext) -> None:
    """To Python and to mypy, `self.isOpn = True` only makes a new attribute."""
    info = context.cls.info
    known = attributes_of(each for each in info.mro if each.module_name == "cellwright")
    own = {assigned_name(each) or getattr(each, "name", None) for each in context.cls.defs.body}
    for node in get_subexpressions(context.cls):
        if isinstance(node, nodes.MemberExpr):
            is_on_self = isinstance(node.expr, nodes.NameExpr) and node.expr.name == "self"
            if is_on_self and node.name not in own and not info.get(node.name):
                if meant := meant_by(node.name, known):
                    message = (f'"{info.name}" has no property "{node.name}"; maybe "{meant}"? '
                               "If it is a new attribute, annotate it in the class's body")
                    context.api.fail(message, node, code=ATTR_DEFINED)


class Cellwright(Plugin):
    def get_customize_class_mro_hook(self, fullname: str) -> Callable[[ClassDefContext], None]:
        return self.give_members

    def get_function_hook(self, fullname: str) -> Callable[[FunctionContext], Type] | None:
        return self.check_keywords if fullname in SPAWNERS else None

    def members_of(self, module: str) -> nodes.SymbolNode | None:
        found = self.lookup_fully_qualified(f"cellwright._{module.replace('.', '_')}_Members")
        return found.node if found else None

    def give_members(self, context: ClassDefContext) -> None:
        info = context.cls.info
        is_engines = info.module_name == "cellwright" and not is_members(info)
        if is_engines or not any(map(info.has_base, ROOTS)):
            return
        order = list(info.mro)
        for each in info.mro:
            if each.name == each.module_name.rpartition(".")[2]:
                members = self.members_of(each.module_name)
                if isinstance(members, nodes.TypeInfo):
                    order += members.mro
                elif members and not context.api.final_iteration:
                    context.api.defer()
        order = list(dict.fromkeys(order))
        scripts = [each for each in order[1:] if each.module_name not in ("cellwright", "builtins")]
        declared = [each for each in order[1:] if is_members(each)]
        is_exact = bool(declared) or is_members(info)
        # A class that is no type's, such as a mix-in, keeps the properties of every type.
        dropped = ("cellwright._Scripted", "cellwright._Declared")[: 1 + is_exact]
        engine = [each for each in order[1:]
                  if each not in scripts and each not in declared and each.fullname not in dropped]
        info.mro = [info, *scripts, *declared, *engine]
        if is_members(info):
            return

        # A default or an annotation in the class's body must not hide what a field takes.
        fields = {name for name, each in attributes_of(declared + engine).items() if field_of(each)}
        body = context.cls.defs.body
        for name in fields.intersection(map(assigned_name, body)):
            body[:] = [each for each in body if assigned_name(each) != name]
            info.names.pop(name, None)
        report_slips(context)

    def check_keywords(self, context: FunctionContext) -> Type:
        """Those of `spawn("Door", position, style="oak")` against the type's properties."""
        name = context.args[0][0] if context.args[0] else None
        if not isinstance(name, nodes.StrExpr) or not name.value.isidentifier():
            return context.default_return_type
        members = self.members_of(name.value) or self.members_of(f"stock.{name.value}")
        if not isinstance(members, nodes.TypeInfo):
            return context.default_return_type
        properties = attributes_of([members])
        for keyword, given in zip(context.arg_names[-1], context.arg_types[-1]):
            if keyword in properties:
                field = field_of(properties[keyword])
                wanted = field.args[1] if field else properties[keyword].type
                # The type of a list or dict was inferred without the property's, so it may differ.
                proper = get_proper_type(wanted)
                is_plain = isinstance(proper, Instance) and not proper.args
                if wanted and (field or is_plain) and not is_subtype(given, wanted):
                    message = f'The property "{keyword}" takes "{wanted}", not "{given}"'
                    context.api.fail(message, context.context, code=ARG_TYPE)
            elif keyword and not members.get(keyword) and (meant := meant_by(keyword, properties)):
                message = f'"{name.value}" has no property "{keyword}"; maybe "{meant}"?'
                context.api.fail(message, context.context, code=CALL_ARG)
        return context.default_return_type


def plugin(version: str) -> type[Plugin]:
    return Cellwright
