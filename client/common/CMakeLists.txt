pt_folder(USES base/command core/train)
