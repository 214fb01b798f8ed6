//go:build !race && !explore && !purego

#include "textflag.h"

// func StoreRelease(addr *Uint64, v uint64)
TEXT ·StoreRelease(SB), NOSPLIT, $0-16
	MOVQ addr+0(FP), AX
	MOVQ v+8(FP), BX
	MOVQ BX, (AX)
	RET

// func StoreReleaseAhead(addr *Uint64, v uint64, ahead *Uint64)
TEXT ·StoreReleaseAhead(SB), NOSPLIT, $0-24
	MOVQ addr+0(FP), AX
	MOVQ v+8(FP), BX
	MOVQ BX, (AX)
	MOVQ ahead+16(FP), AX
	BYTE $0x0f; BYTE $0x0d; BYTE $0x08 // PREFETCHW (AX), which the assembler lacks
	RET
