kstat-certs(1)

# NAME

kstat-certs - make the certificates for asking many nodes

# SYNOPSIS

*kstat-certs* [*--days* _N_] _DIR_ _COMMAND_ [_NAME_...]

# DESCRIPTION

Keeps a certificate authority in the folder _DIR_, for *kstatd --remote-listen* and
*kstatctl --nodes*. It needs *openssl*(1). Whoever can read _DIR_/private can read every node, so
keep the folder off the nodes.

*ca*
	Makes the authority. Every node and every asker needs _DIR_/ca.crt.

*node* _HOST_[,_ALIAS_...]...
	Makes _DIR_/node-_HOST_.crt and .key. They can serve under those names and addresses, and
	cannot ask.

*user* _USER_|_UID_...
	Makes _DIR_/uid-_N_.crt and .key, which see only that user's processes.

*admin* _NAME_...
	Makes _DIR_/admin-_NAME_.crt and .key, which see everything.

*revoke* _FILE_...
	Adds those certificates to the revocation list in _DIR_/ca.crt. It holds on a node once that
	file is copied there and *kstatd* is reloaded.

*--days* _N_
	How long it lasts. Default: 365 days, and 7300 for the authority.

To renew a certificate, issue it again. The old one stays valid, and a copy of each is in
_DIR_/private/issued.

# EXAMPLE

```
kstat-certs pki ca
kstat-certs pki node gpu{001..064}
kstat-certs pki admin operations
kstat-certs pki user 1000
```

# SEE ALSO

*kstatctl*(1), *kstatd*(8)
