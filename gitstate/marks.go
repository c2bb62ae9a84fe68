package gitstate

// SkipMarks, at the start of a commit's subject, keep hosts from building it.
const SkipMarks = skipMarks
