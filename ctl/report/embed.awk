# Turns page.css and page.js into the assets that page.h declares.

# Three hexadecimal digits make two of base64. SHA-256 has 64, so the last is padded.
function base64_of(hex,    digits, text, at, bits, i) {
    digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    hex = hex "00"
    for (at = 1; at < length(hex); at += 3) {
        bits = 0
        for (i = 0; i < 3; i++)
            bits = 16 * bits + index("0123456789abcdef", substr(hex, at + i, 1)) - 1
        text = text substr(digits, int(bits / 64) + 1, 1) substr(digits, bits % 64 + 1, 1)
    }
    return substr(text, 1, 43) "="
}

BEGIN {
    print "/* Generated from the files in ctl/report/. */"
    print "#include \"ctl/report/page.h\""
}

FNR == 1 {
    if (count++)
        print "};"
    if ((("sha256sum <" FILENAME) | getline sum) <= 0) {
        print "sha256sum failed on " FILENAME >"/dev/stderr"
        exit 1
    }
    name = FILENAME
    sub(/.*\//, "", name)
    sub(/\./, "_", name)
    print "\nconst struct page_asset " name " = {"
    print "    .sha256 = \"" base64_of(substr(sum, 1, 64)) "\","
    print "    .text ="
}

{
    gsub(/[\\"?]/, "\\\\&")
    print "    \"" $0 "\\n\""
}

END { print "};" }
