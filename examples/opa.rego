package agent

# `commands` holds each program of the line, so `cd a && sudo reboot` is seen.
objections contains sprintf("`%s` needs a human", [command]) if {
	some command in input.commands
	startswith(command, "sudo ")
}

verdict := {"allow": count(objections) == 0, "message": concat("; ", objections)}
