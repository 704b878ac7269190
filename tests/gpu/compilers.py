"""The three makers' compilers, run on one OpenCL text without a GPU. proof.sh installs them."""

import ctypes
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

TOOLS = Path(os.environ["PT_GPU_TOOLS"])
LIBRARIES = TOOLS / "usr/lib/x86_64-linux-gnu"


class Kernel(NamedTuple):
    registers: int
    spilled_bytes: int
    instructions: int  # In the code, not executed.


def _run(*words: object, **options: object) -> str:
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)  # type: ignore[call-overload]
    if done.returncode:
        raise RuntimeError(f"{words[0]} failed:\n{done.stdout}{done.stderr}")
    return f"{done.stdout}{done.stderr}"


def number(pattern: str, text: str, default: int | None = None) -> int:
    if found := re.search(pattern, text):
        return int(found[1], 0)
    if default is None:
        raise RuntimeError(f"no {pattern} in:\n{text[-2000:]}")
    return default


def _entry(source: Path) -> str:
    return "run" if "#define CALLS" in source.read_text() else "run_gradients"


def _nvvm_ir(source: Path) -> str:
    """Clang's unoptimised code, reworded as the LLVM 7 that libnvvm reads."""
    flags = "-x cl -cl-std=CL1.2 -cl-no-stdinc -w -target nvptx64-nvidia-cuda -nocudalib -O2 -S"
    flags += " -emit-llvm -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers"
    flags += " -fno-discard-value-names -include opencl-c-base.h -o - -include"
    code = _run("clang-14", *flags.split(), Path(__file__).with_name("nvidia.cl"), source)
    newer = "noundef|mustprogress|willreturn|nosync|nofree|immarg|nocallback|dso_local|spir_kernel"
    for pattern, replacement in (
        (rf"\b({newer})\b|\"target-(cpu|features)\"=\"[^\"]*\"|!llvm.module.flags.*", ""),
        (r"\bpoison\b", "undef"),
        (r"\b(byval|sret)\([^)]*\)", r"\1"),
        ("fneg float ", "fsub float -0.0, "),
        ("fneg <4 x float> ", f"fsub <4 x float> <{', '.join(4 * ['float -0.0'])}>, "),
        ("target datalayout.*", 'target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"'),
    ):
        code = re.sub(pattern, replacement, code)
    return code + "\n!nvvmir.version = !{!99999}\n!99999 = !{i32 2, i32 0}\n"


def _ptx(code: str, cuda: Path) -> str:
    nvvm, program = ctypes.CDLL(str(cuda / "lib/libnvvm.so.4")), ctypes.c_void_p()

    def read(what: str) -> str:
        size = ctypes.c_size_t()
        getattr(nvvm, f"nvvmGet{what}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value + 1)
        getattr(nvvm, f"nvvmGet{what}")(program, text)
        return text.value.decode()

    nvvm.nvvmCreateProgram(ctypes.byref(program))
    own, library = code.encode(), (cuda / "nvvm/libdevice/libdevice.10.bc").read_bytes()
    nvvm.nvvmAddModuleToProgram(program, own, ctypes.c_size_t(len(own)), b"kernels")
    nvvm.nvvmLazyAddModuleToProgram(program, library, ctypes.c_size_t(len(library)), b"libdevice")
    options = (ctypes.c_char_p * 3)(b"-arch=compute_90", b"-prec-div=0", b"-prec-sqrt=0")
    if nvvm.nvvmCompileProgram(program, len(options), options):
        raise RuntimeError(f"libnvvm failed:\n{read('ProgramLog')}")
    ptx = read("CompiledResult")
    nvvm.nvvmDestroyProgram(ctypes.byref(program))
    return ptx


def nvidia(source: Path) -> Kernel:
    """For an H100."""
    (cuda,) = TOOLS.glob("**/nvidia/cu13")
    text, entry = source.read_text(), _entry(source)
    ptx, cubin = source.with_suffix(".ptx"), source.with_suffix(".cubin")
    code = _ptx(_nvvm_ir(source), cuda)
    # Clang drops reqd_work_group_size. The driver keeps it, and ptxas then ignores the limit below.
    if size := number(r"#define GROUP_SIZE (\d+)", text, 0):
        code, found = re.subn(rf"(\.entry {entry}\([^)]*\))", rf"\1\n.reqntid {size}, 1, 1", code)
        if not found:
            raise RuntimeError(f"no kernel {entry} in the PTX of {source}")
    ptx.write_text(code)
    limit = f"-maxrregcount={number(r'([0-9]+) registers', text)}"
    log = _run(cuda / "bin/ptxas", "-v", "-arch=sm_90", limit, "-e", entry, ptx, "-o", cubin)
    code_bytes = number(
        rf"\.text\.{entry} +(\d+)", _run("size", "-A", "--target=elf64-little", cubin)
    )
    return Kernel(
        number(r"Used (\d+) registers", log),
        number(r"(\d+) bytes spill stores", log),
        code_bytes // 16,
    )


def amd(source: Path) -> Kernel:
    """For a Radeon RX 6800."""
    flags = "-x cl -cl-std=CL1.2 -w -O3 -target amdgcn-amd-amdhsa -mcpu=gfx1030 -S -o -"
    code = _run(
        "clang-15", *flags.split(), f"--rocm-device-lib-path={LIBRARIES}/amdgcn/bitcode", source
    )
    entry = _entry(source)
    body = code.partition(f"\n{entry}:")[2].partition(".Lfunc_end")[0]
    notes = re.split(rf"\.name: +{entry}\n", code)[1]
    return Kernel(
        number(r"\.vgpr_count: +(\d+)", notes),
        4 * number(r"\.vgpr_spill_count: +(\d+)", notes),
        len(re.findall(r"^\t[a-z]", body, re.MULTILINE)),
    )


def intel(source: Path) -> Kernel:
    """For an Arc A770, whose threads each have 128 registers for all their work-items."""
    dumps = source.with_suffix(".intel")
    dumps.mkdir(exist_ok=True)
    settings = {
        "LD_LIBRARY_PATH": f"{LIBRARIES}:{LIBRARIES}/intel-opencl",
        "IGC_ShaderDumpEnable": "1",
        "IGC_DumpToCustomDir": str(dumps),
    }
    flags = "compile -device acm-g10 -options -cl-std=CL1.2 -file"
    _run(TOOLS / "usr/bin/ocloc", *flags.split(), source, cwd=dumps, env=os.environ | settings)
    listings = [path.read_text() for path in sorted(dumps.glob("*.asm"), key=os.path.getmtime)]
    code = [each for each in listings if f"//.kernel {_entry(source)}\n" in each][-1]
    return Kernel(128, number(r"spill size (\d+)", code, 0), number(r"instCount (\d+)", code))


COMPILERS: dict[str, Callable[[Path], Kernel]] = {"nvidia": nvidia, "amd": amd, "intel": intel}
