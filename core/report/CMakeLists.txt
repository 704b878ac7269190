pt_folder(USES core/forecast)
pt_embed(pareto_core_report pt_report_style report.css)
