// Package proctable reads what each system tells of its processes: their tree, arguments and ports.
package proctable

// BackgroundFlag starts the first argument of a process that Descendants leaves out, with all below it.
const BackgroundFlag = "--porthole-"
