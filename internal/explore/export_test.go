//go:build explore

package explore

// ExhaustUnreduced is Exhaust without the reductions.
func ExhaustUnreduced(script func(), bound int) Result {
	return search(script, &exhaustive{bound: bound, unreduced: true}, Always)
}
