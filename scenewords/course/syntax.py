"""The lines and names of a module's top-level statements."""

import ast


def get_line_range(statement: ast.stmt) -> range:
    """Return the indices of the lines of `statement`, with its decorators."""
    start = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
    return range(start - 1, statement.end_lineno or statement.lineno)


def list_bound_names(statement: ast.stmt) -> set[str]:
    """Return the names that `statement` defines, imports or assigns."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return {(alias.asname or alias.name).partition(".")[0] for alias in aliases}
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
