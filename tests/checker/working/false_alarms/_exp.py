from _cfg import cfg

final = cfg.merge(8)
