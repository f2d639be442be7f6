# What Rust's MSVC target expects of Microsoft's C runtime, and MinGW's lacks.
    .text
    .globl __chkstk
__chkstk:
    jmp ___chkstk_ms

# flip-rs is also linked as a DLL, which nothing loads. It gets a program's start-up code, which wants this.
    .globl WinMain
WinMain:
    ud2

    .data
    .globl _fltused
_fltused:
    .long 0
    .globl "??_7type_info@@6B@"
"??_7type_info@@6B@":
    .quad 0
