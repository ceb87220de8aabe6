"""Writes the function that takes the place of `kernel<<<grid, block>>>(...)`."""

from syclspec.migrate.c_types import WARP_SIZE, Array, Pointer, Scalar
from syclspec.migrate.context import Context, Function, Shared
from syclspec.migrate.names import python_name
from syclspec.migrate.values import call


def launcher(cx: Context, function: Function, kernel: str, extern: Shared | None, static_bytes: int) -> None:
    taken = {"q", "grid", "block", "shared_bytes", kernel}

    def fresh(name: str) -> str:
        taken.add(chosen := python_name(name, lambda each: each not in taken))
        return chosen

    names = [fresh(each.name) for each in function.parameters]
    parameters, lines = ["q", "grid", "block"], []
    for name, parameter in zip(names, function.parameters, strict=True):
        with cx.file_scope():
            parameters.append(f"{name}={cx.value(parameter.default).code}" if parameter.default else name)
        if isinstance(parameter.type, Scalar):
            lines.append(f"{name} = {call(parameter.type.numpy, name)}")
        elif isinstance(parameter.type, Pointer) and not parameter.type.row:
            lines.append(f"{name} = {call('c_pointer', parameter.type.element.numpy, name)}")
    if extern:
        parameters += ["*", "shared_bytes=None"]
        names.append(fresh(extern.name))
    work_item = fresh("kernel")
    with cx.aside() as definition:
        cx.emit(*[f"@sycl.reqd_sub_group_size({WARP_SIZE})"] * cx.needs.warps)
        cx.emit_block(f"def {work_item}(item):", [call(kernel, "item", *names)])
    launch = f"parallel_for(cuda_range(grid, block), {work_item})"
    with cx.aside() as submission:
        if extern and isinstance(extern.type, Array):
            group, handler = fresh("command_group"), fresh("handler")
            memory = call(
                "cuda_extern_shared", extern.type.element.numpy, "shared_bytes", str(static_bytes), "q", handler
            )
            cx.emit_block(
                f"def {group}({handler}):", [f"{names[-1]} = {memory}", "", *definition, "", f"{handler}.{launch}"]
            )
            cx.emit("", f"return q.submit({group})")
        else:
            cx.emit(*definition, "", f"return q.{launch}")
    cx.emit_block(f"def {call(function.python, *parameters)}:", [*lines, "", *submission])
