/* Rust's standard library takes its random numbers from here, and Wine 8 has no such library. */
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL ProcessPrng(void *bytes, SIZE_T count) {
    return RtlGenRandom(bytes, (ULONG)count);
}
