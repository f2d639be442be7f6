# What Rust's MSVC target expects of Microsoft's C runtime, and MinGW's lacks.
    .text
    .globl __chkstk
__chkstk:
    jmp ___chkstk_ms

    .data
    .globl _fltused
_fltused:
    .long 0
    .globl "??_7type_info@@6B@"
"??_7type_info@@6B@":
    .quad 0
