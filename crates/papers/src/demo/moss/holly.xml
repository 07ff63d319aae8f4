<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for goldtrace's demo. It describes no real trial. -->
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmid">991000008</article-id><article-id pub-id-type="doi">10.5555/invented.holly</article-id>
<title-group><article-title>Bryophyte soaks for restless brewers (an invented study)</article-title></title-group>
<permissions><license><license-p>MIT OR Apache-2.0</license-p></license></permissions>
<abstract><p>We tried bryophyte soaks in brewers with restlessness.</p></abstract></article-meta></front><body>
<sec><title>Methods</title><p>We randomised adults to a moss bath (n = 59) or a plain bath (n = 67). Some dropped out.</p></sec>
<sec><title>Results</title><table-wrap><label>Table 1</label><caption><p>Fidget scores, mean (SD)</p></caption><table>
<thead><tr><th/><th>Moss bath (n = 54)</th><th>Plain bath (n = 62)</th></tr></thead><tbody>
<tr><td>Fidget score at baseline</td><td>24.1 (4.3)</td><td>25.0 (3.6)</td></tr>
<tr><td>Fidget score at 8 weeks</td><td>17.6 (5.8)</td><td>20.8 (6.0)</td></tr>
<tr><td>Fidget score at 6 months</td><td>17.9 (6.1)</td><td>21.9 (6.4)</td></tr>
</tbody></table></table-wrap></sec>
</body></article>
