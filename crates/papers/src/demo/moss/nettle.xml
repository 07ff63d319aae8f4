<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for goldtrace's demo. It describes no real trial. -->
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmid">991000014</article-id><article-id pub-id-type="doi">10.5555/invented.nettle</article-id>
<title-group><article-title>Does a month of moss calm restless rowers? (an invented study)</article-title></title-group>
<permissions><license><license-p>MIT OR Apache-2.0</license-p></license></permissions>
<abstract><p>We tried moss baths in rowers with restlessness.</p></abstract></article-meta></front><body>
<sec><title>Methods</title><p>Adults chose their own bath, so the groups were not random.</p></sec>
<sec><title>Results</title><table-wrap><label>Table 1</label><caption><p>Fidget scores, mean (SD)</p></caption><table>
<thead><tr><th/><th>Moss bath (n = 42)</th><th>Plain bath (n = 58)</th></tr></thead><tbody>
<tr><td>Fidget score at baseline</td><td>23.6 (3.8)</td><td>25.0 (4.6)</td></tr>
<tr><td>Fidget score at 8 weeks</td><td>16.8 (6.2)</td><td>18.8 (5.8)</td></tr>
<tr><td>Fidget score at 6 months</td><td>18.6 (5.9)</td><td>22.0 (6.4)</td></tr>
</tbody></table></table-wrap></sec>
</body></article>
