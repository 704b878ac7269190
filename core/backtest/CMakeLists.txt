pt_folder(USES core/forecast)
pt_embed(pareto_core_backtest pt_report_style report/report.css)
