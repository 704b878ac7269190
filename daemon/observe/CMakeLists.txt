pt_folder(USES core/report daemon/calls)
pt_embed(pareto_daemon_observe pt_status_style status.css)
